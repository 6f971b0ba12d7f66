package share

import "fmt"

func Share(sweets, people int) string {
	each, err := Divide(sweets, people)
	if err != nil {
		return "nobody to share with"
	}
	return fmt.Sprintf("%d each", each)
}
