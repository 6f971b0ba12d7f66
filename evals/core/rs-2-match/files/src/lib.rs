pub enum Light {
    Red,
    Yellow,
    Green,
}

pub fn seconds(light: Light) -> u32 {
    match light {
        Light::Red => 40,
        Light::Green => 30,
    }
}
