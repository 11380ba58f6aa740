"""Models that misbehave in their process."""

import os
import time


class Crashing:
    def __init__(self, file):
        os._exit(3)


class Hanging:
    def __init__(self, file):
        time.sleep(200)
