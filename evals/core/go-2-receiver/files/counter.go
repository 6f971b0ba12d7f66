package counter

type Counter struct {
	Count int
}

func (c Counter) Add(amount int) {
	c.Count += amount
}
