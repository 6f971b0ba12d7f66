pub fn parse_port(text: &str) -> Option<u16> {
    Some(text.trim().parse().unwrap())
}
