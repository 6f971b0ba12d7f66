pub fn metres_to_centimetres(metres: f64) -> f64 {
    metres * 100.0
}
