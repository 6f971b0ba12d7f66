use example::{seconds, Light};

#[test]
fn hidden() {
    assert_eq!([Light::Red, Light::Yellow, Light::Green].map(seconds), [40, 5, 30]);
}
