"""Closed-form mattes and backlights, and photographs of them."""

import numpy as np

HEIGHT, WIDTH = 360, 480
Y, X = np.mgrid[:HEIGHT, :WIDTH].astype(float)


def disc(radius=110, soft=6):
    return np.clip((radius - np.hypot(X - 250, Y - 170)) / soft + 0.5, 0, 1)


def hair(least, most, seed=1):
    """A head with straight strands of every direction, about a pixel wide."""
    rng = np.random.default_rng(seed)
    clear = 1 - disc(70, 2)
    for angle in rng.uniform(0, 2 * np.pi, 50):
        x, y = X - 250, Y - 170
        along, off = x * np.cos(angle) + y * np.sin(angle), y * np.cos(angle) - x * np.sin(angle)
        strand = np.clip(1 - abs(off) / rng.uniform(0.7, 1.4), 0, 1) * (along > 0) * (along < 165)
        clear *= 1 - rng.uniform(least, most) * strand
    return 1 - clear


MATTES = {
    "soft edge": disc(),
    "wide ramp": np.clip((X - 60) / 360, 0, 1),
    "hair": hair(0.1, 0.9),
    "faint hair": hair(0.03, 0.1),
    "close-up": disc(262, 10),
    "veil": np.maximum(disc(60), 0.06 * (X > 50)),
    "steps": np.array([0, 0.02, 0.25, 0.5, 0.9, 0.98, 1, 1])[(X // 60).astype(int)],
}


def backlight(kind="uneven", shift=(0, 0), colour=(0.8, 0.75, 0.7)):
    x, y = X - shift[0], Y - shift[1]
    light = 1 - 0.6 * ((x - 200) ** 2 + (y - 150) ** 2) / 350**2
    if kind == "even":
        light = np.ones_like(x)
    if kind == "cloth":
        light *= 0.8 + 0.1 * np.sin(x / 2.3 + np.sin(y / 9)) + 0.1 * np.cos(y / 1.9 + x / 17)
    if kind == "stripes":
        light = 0.8 + 0.2 * np.sin(x / 3)
    if kind == "panels":
        seam = sum(np.exp(-(((at % 97 - 48) / 1.6) ** 2)) for at in (x, y))
        light *= 1 - 0.3 * seam
    return light[..., None] * colour


def over(alpha, foreground, backing):
    return alpha[..., None] * foreground + (1 - alpha[..., None]) * backing


def noisy(image, share, seed):
    return image * (1 + share * np.random.default_rng(seed).standard_normal(image.shape))
