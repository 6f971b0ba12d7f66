pub struct Item {
    pub price: u32,
}

impl Item {
    pub fn new(price: u32) -> Self {
        Item { price }
    }
}
