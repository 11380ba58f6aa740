"""What every layer shares: messages, progress, colours and icons."""

import os
import sys

if sys.platform == "win32":
    # msvc-runtime puts Microsoft's C++ runtime there. Every process passes here before it loads a
    # library, which then takes that runtime before Windows' own: it may be too old, or absent.
    os.add_dll_directory(sys.prefix)
