package shapes

type Shape interface {
	Area() float64
}
