from waves import spawn_enemy
from player import new_player

print(new_player(), spawn_enemy(1))
