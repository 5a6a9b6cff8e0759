"""stream_loop.py PANORAMAS SAMPLES: takes that many dual-camera samples from a stream."""

import sys
from itertools import islice
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "python"))

from lightmill import Stream

for _ in islice(Stream("dual-camera", sys.argv[1]), int(sys.argv[2])):
    pass
