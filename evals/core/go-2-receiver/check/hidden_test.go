package counter

import "testing"

func TestHidden(t *testing.T) {
	c := Counter{Count: 1}
	c.Add(3)
	c.Add(4)
	if c.Count != 8 {
		t.Errorf("Count is %d", c.Count)
	}
}
