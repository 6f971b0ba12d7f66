package shapes

import "testing"

func TestHidden(t *testing.T) {
	if Shape(&Square{3}).Perimeter() != 12 {
		t.Error(`Shape(&Square{3}).Perimeter() != 12`)
	}
	if Shape(&Rectangle{2, 5}).Perimeter() != 14 {
		t.Error(`Shape(&Rectangle{2, 5}).Perimeter() != 14`)
	}
	if Shape(&Rectangle{2, 5}).Area() != 10 {
		t.Error(`Shape(&Rectangle{2, 5}).Area() != 10`)
	}
}
