package share

import "fmt"

func Share(sweets, people int) string {
	return fmt.Sprintf("%d each", Divide(sweets, people))
}
