pub fn parse_port(text: &str) -> Option<u16> {
    text.trim().parse().ok()
}
