def spawn_enemy(level):
    hp = 5 * level
    return {"kind": "goblin", "hp": hp}
