from names import full_name

assert full_name("Red", "Fox") == "Red Fox"
