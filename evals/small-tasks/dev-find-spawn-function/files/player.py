def new_player():
    hp = 20
    return {"hp": hp}
