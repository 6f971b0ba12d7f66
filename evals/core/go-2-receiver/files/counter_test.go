package counter

import "testing"

func TestAdd(t *testing.T) {
	var c Counter
	c.Add(2)
	if c.Count != 2 {
		t.Fatalf("Count is %d after Add(2)", c.Count)
	}
}
