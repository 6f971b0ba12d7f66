pub fn litres_to_millilitres(litres: f64) -> f64 {
    litres * 1000.0
}
