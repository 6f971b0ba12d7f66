pub fn factorial(n: u64) -> u64 {
    let product = 1;
    for factor in 2..=n {
        product *= factor;
    }
    product
}
