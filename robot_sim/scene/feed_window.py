"""A program that shows the RGB frames on its standard input: TITLE WIDTH HEIGHT INDEX.

A process of its own has a main thread for the window, and shares no toolkit with the user's code.
It ends when the window is closed or the input does.
"""

import os
import sys
import threading

import pygame

_GAP = 40  # pixels, which is room for a title bar


def main() -> None:
    title, width, height, index = sys.argv[1:]
    size = int(width), int(height)
    pygame.display.init()
    os.environ["SDL_VIDEO_WINDOW_POS"] = _corner(size, int(index))
    pygame.display.set_caption(title)
    screen = pygame.display.set_mode(size, pygame.RESIZABLE)
    frame = pygame.Surface(size, depth=24)
    arrived = pygame.event.custom_type()

    def read_frames() -> None:
        nonlocal frame
        length = 3 * size[0] * size[1]
        while len(pixels := sys.stdin.buffer.read(length)) == length:
            frame = pygame.image.frombytes(pixels, size, "RGB")
            pygame.event.post(pygame.event.Event(arrived))
        os._exit(0)

    threading.Thread(target=read_frames, daemon=True).start()
    while all(event.type != pygame.QUIT for event in (pygame.event.wait(), *pygame.event.get())):
        place = frame.get_rect().fit(screen.get_rect())
        screen.fill("black")
        screen.blit(pygame.transform.smoothscale(frame, place.size), place)
        pygame.display.flip()
    os._exit(0)  # a normal exit would trip over the thread that is reading


def _corner(size: tuple[int, int], index: int) -> str:
    """Stack the windows down the right edge of the screen, clear of the viewer."""
    screen_width, screen_height = pygame.display.get_desktop_sizes()[0]
    column, row = divmod(index, max(screen_height // (size[1] + _GAP), 1))
    x = screen_width - (column + 1) * (size[0] + _GAP // 2)
    return f"{max(x, 0)},{_GAP + row * (size[1] + _GAP)}"


if __name__ == "__main__":
    main()
