from storyd.workspace.compiler.paths import package_path

__all__ = ["package_path"]
