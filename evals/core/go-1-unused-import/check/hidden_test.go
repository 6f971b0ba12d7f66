package shout

import "testing"

func TestHidden(t *testing.T) {
	if Shout("go") != "GO!" {
		t.Error(`Shout("go") != "GO!"`)
	}
}
