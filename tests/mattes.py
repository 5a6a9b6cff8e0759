"""Closed-form matting and the matting errors, plainly, from their definitions."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import ndimage, sparse
from scipy.sparse.linalg import spsolve


def closed_form(image, trimap, epsilon=1e-7):
    """By a direct solve, in doubles."""
    unknown = ((trimap > 0) & (trimap < 1)).ravel()
    windows = sliding_window_view(np.arange(trimap.size).reshape(trimap.shape), (3, 3))
    windows = windows.reshape(-1, 9)
    windows = windows[unknown[windows].any(1)]
    colours = image.reshape(-1, 3).astype(float)[windows]
    colours -= colours.mean(1, keepdims=True)
    across = colours.transpose(0, 2, 1)
    fit = colours @ np.linalg.solve(across @ colours + epsilon * np.eye(3), across)
    places = np.repeat(windows, 9, 1).ravel(), np.tile(windows, 9).ravel()
    terms = (np.eye(9) - 1 / 9 - fit).ravel()
    rows = sparse.csr_array((terms, places), shape=(trimap.size,) * 2)[unknown]
    alpha = (trimap == 1).ravel().astype(float)
    alpha[unknown] = spsolve(rows[:, unknown].tocsc(), -rows @ alpha)
    return alpha.reshape(trimap.shape).clip(0, 1)


def errors(matte, truth, counted=True):
    x = np.arange(-4, 5)
    bell = np.exp(-(x**2) / (2 * 1.4**2))
    kernel = np.outer(bell, x * bell)
    kernel /= np.linalg.norm(kernel)
    slopes = [
        np.hypot(*(ndimage.correlate(alpha, k, mode="nearest") for k in (kernel, kernel.T)))
        for alpha in (matte, truth)
    ]
    level, joined = np.zeros(truth.shape), np.ones(truth.shape, bool)
    for tenths in range(1, 11):
        labels, _ = ndimage.label(np.minimum(matte, truth) >= tenths / 10 - 1e-9)
        joined &= labels == 1 + np.bincount(labels.ravel(), minlength=2)[1:].argmax()
        level[joined] = tenths / 10
    phi = [1 - (alpha - level) * (alpha - level >= 0.15) for alpha in (matte, truth)]
    counted = np.broadcast_to(counted, truth.shape)
    return {
        "sad": abs(matte - truth)[counted].sum() / 1000,
        "mse": ((matte - truth) ** 2)[counted].mean(),
        "gradient": ((slopes[0] - slopes[1]) ** 2)[counted].sum() / 1000,
        "connectivity": abs(phi[0] - phi[1])[counted].sum() / 1000,
    }
