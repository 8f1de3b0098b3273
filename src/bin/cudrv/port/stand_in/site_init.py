"""SCons reads this first. It gives its commands an environment of their own, so ours is put back here.

The types are in comments because old projects run SCons with Python 2.
"""

import os

import SCons.Platform.posix  # type: ignore[import]
import SCons.Script.Main  # type: ignore[import]


def _cudrv_port(root):
    # type: (str) -> None
    posix = SCons.Platform.posix
    generate = posix.generate
    ours = {name: value for name, value in os.environ.items() if name.startswith("CUDRV_PORT_")}

    def through_our_shell(spawn):
        # type: (object) -> object
        assert callable(spawn)
        return lambda words, variables, *streams: spawn(
            [root + "/make/sh"] + words[1:], dict(variables, CUDRV_PORT_SHELL=words[0], **ours), *streams
        )

    def generate_with_our_path(environment):
        # type: (SCons.Environment.Base) -> None
        generate(environment)
        environment["ENV"]["PATH"] = root + "/bin:" + environment["ENV"]["PATH"]
        # Without these, the usual CUDA tool for SCons looks only in a few fixed directories.
        environment.SetDefault(CUDA_TOOLKIT_PATH=root + "/detached/cuda", CUDA_SDK_PATH=root + "/detached/cuda/sdk")

    posix.generate = generate_with_our_path
    posix.exec_subprocess = through_our_shell(posix.exec_subprocess)
    posix.exec_popen3 = through_our_shell(posix.exec_popen3)


_cudrv_port(os.path.dirname(os.path.dirname(__file__)))
# --site-dir, which brought SCons here, turns off the search for the project's own.
SCons.Script.Main._load_all_site_scons_dirs(SCons.Node.FS.get_default_fs().Top.get_internal_path())
