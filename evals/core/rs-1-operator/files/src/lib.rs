pub fn is_even(number: u32) -> bool {
    number % 2 == 1
}
