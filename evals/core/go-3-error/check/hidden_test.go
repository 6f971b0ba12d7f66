package share

import "testing"

func TestHidden(t *testing.T) {
	if _, err := Divide(1, 0); err == nil {
		t.Error(`_, err := Divide(1, 0); err == nil`)
	}
	if n, err := Divide(9, 3); n != 3 || err != nil {
		t.Error(`n, err := Divide(9, 3); n != 3 || err != nil`)
	}
	if Share(6, 0) != "nobody to share with" {
		t.Error(`Share(6, 0) != "nobody to share with"`)
	}
	if Share(6, 2) != "3 each" {
		t.Error(`Share(6, 2) != "3 each"`)
	}
}
