"""A tiny text snake."""
import random

WIDTH = 20
HEIGHT = 12
START_LENGTH = 3
APPLE_POINTS = 10
MOVES = {"w": (0, -1), "s": (0, 1), "a": (-1, 0), "d": (1, 0)}


def new_snake():
    return [(WIDTH // 2 - i, HEIGHT // 2) for i in range(START_LENGTH)]


def place_apple(snake):
    free = [(x, y) for x in range(WIDTH) for y in range(HEIGHT) if (x, y) not in snake]
    return random.choice(free)


def step(snake, key, apple):
    dx, dy = MOVES[key]
    head = ((snake[0][0] + dx) % WIDTH, (snake[0][1] + dy) % HEIGHT)
    if head == apple:
        return [head] + snake, APPLE_POINTS
    return [head] + snake[:-1], 0


def draw(snake, apple):
    for y in range(HEIGHT):
        row = ""
        for x in range(WIDTH):
            row += "o" if (x, y) in snake else "@" if (x, y) == apple else "."
        print(row)


if __name__ == "__main__":
    snake = new_snake()
    draw(snake, place_apple(snake))
