"""Lets threadpoolctl see and limit mercer's threads."""

import threadpoolctl

from mercer import _mercer


class _Controller(threadpoolctl.LibController):
    user_api = "mercer"
    internal_api = "mercer"
    filename_prefixes = ("_mercer",)
    check_symbols = ("PyInit__mercer",)

    def get_num_threads(self) -> int:
        return _mercer.thread_limit()

    def set_num_threads(self, num_threads: int) -> None:
        _mercer.set_thread_limit(num_threads)

    def get_version(self) -> str:
        return _mercer.__version__


def register() -> None:
    threadpoolctl.register(_Controller)
