"""Compiling a function that is only ever called from other compiled code.

Numba would optimise it and make machine code for it, and then do both again inside each caller.
With verbs nested six deep that was over half of the first run, so here it stops at LLVM's IR.
"""

from typing import Any

from numba.core import codegen, compiler


class _IrOnlyLibrary(codegen.JITCodeLibrary):  # type: ignore[misc]
    def _optimize_final_module(self) -> None:
        """The caller's module is optimised, with this one linked in."""

    def _finalize_final_module(self) -> None:
        self._finalized = True

    def get_pointer_to_function(self, name: str) -> int:
        return 0

    @property
    def codegen(self) -> Any:
        return _WithoutEnvironments(self._codegen)


class _WithoutEnvironments:
    """A function's Python environment is kept beside its machine code, and there is none."""

    def __init__(self, real: Any) -> None:
        self._real = real

    def __getattr__(self, name: str) -> Any:
        return getattr(self._real, name)

    def set_env(self, name: str, environment: Any) -> None:
        pass


class IrOnlyCompiler(compiler.Compiler):  # type: ignore[misc]
    def compile_extra(self, function: Any) -> Any:
        if "print" not in function.__code__.co_names:  # Printing needs the Python environment.
            generator = self.state.targetctx.codegen()
            self.state.library = _IrOnlyLibrary(generator, function.__qualname__)
        return super().compile_extra(function)
