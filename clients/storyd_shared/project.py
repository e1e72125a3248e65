"""A project, as a client names it to the daemon."""

SETTINGS_FILE = "storyd.json"
DEFAULT_CONFIG_DIR = ".storybook"


class Project:
    """Real paths. `config_dir` is set only where it differs from what the project's settings say."""

    def __init__(self, root: str, config_dir: str | None = None) -> None:
        self.root = root
        self.config_dir = config_dir
