pub struct Item {
    pub price: u32,
    pub quantity: u32,
}

impl Item {
    pub fn new(price: u32) -> Self {
        Item { price, quantity: 1 }
    }
}
