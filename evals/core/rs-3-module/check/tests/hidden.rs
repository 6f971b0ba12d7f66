use example::{length, volume};

#[test]
fn hidden() {
    assert_eq!(volume::litres_to_millilitres(1.5), 1500.0);
    assert_eq!(length::metres_to_centimetres(2.0), 200.0);
}
