package shout

import (
	"fmt"
	"strings"
)

func Shout(text string) string {
	return strings.ToUpper(text) + "!"
}
