package sum

import "testing"

func TestHidden(t *testing.T) {
	if Sum([]int{7, 2, 3}) != 12 {
		t.Error(`Sum([]int{7, 2, 3}) != 12`)
	}
	if Sum(nil) != 0 {
		t.Error(`Sum(nil) != 0`)
	}
}
