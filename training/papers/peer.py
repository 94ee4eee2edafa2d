"""The `twss` npm package, retrained on our split."""

import json
import subprocess
from collections.abc import Sequence
from itertools import compress
from pathlib import Path

import numpy as np

from classifiers.errors import UserError
from training.metrics import Scores


def peer_scores(
    peers: Path, training: Sequence[str], labels: Sequence[int], texts: Sequence[str]
) -> Scores:
    """Train it and score texts. `peers` is a checkout's benchmarks/peers, installed with npm."""
    request = {
        "jokes": list(compress(training, labels)),
        "others": list(compress(training, (not label for label in labels))),
        "texts": list(texts),
    }
    command = ["node", str(peers.resolve() / "twss-peer.js"), "score"]
    try:
        done = subprocess.run(
            command, input=json.dumps(request), capture_output=True, text=True, check=True
        )
    except (OSError, subprocess.CalledProcessError) as error:
        raise UserError(
            f"twss.js did not run. Install Node.js, then run: npm install --prefix {peers}"
        ) from error
    return np.array(json.loads(done.stdout), dtype=np.float64)
