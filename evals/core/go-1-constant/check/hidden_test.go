package server

import "testing"

func TestHidden(t *testing.T) {
	if DefaultHost != "0.0.0.0" {
		t.Error(`DefaultHost != "0.0.0.0"`)
	}
	if DefaultPort != 8080 {
		t.Error(`DefaultPort != 8080`)
	}
}
