"""The npm packages behind the tests of Vue, Svelte, web components and Angular."""

from support.packages import npm_packages

_ANGULAR = {f"@angular/{name}": "22.3.0" for name in ("core", "common", "forms", "compiler")}
RUNTIME = _ANGULAR | {"vue": "3.5.47", "svelte": "5.64.0", "lit": "3.3.3", "rxjs": "7.8.2"}
SYNAPSE_NEEDS = {"vuetify": "3.12.2", "maska": "3.0.3", "dayjs": "1.11.13"}


def runtime_packages():
    """The frameworks themselves, whose types the compiler reads."""
    return npm_packages("frameworks", RUNTIME)


def storybook_packages():
    """Storybook 11.1.2 for all four frameworks, and what the libraries' types need."""
    frameworks = ("vue3-vite", "svelte-vite", "web-components-vite", "angular-vite")
    storybook = {f"@storybook/{name}": "11.1.2" for name in (*frameworks, "addon-docs", "addon-mcp")}
    angular = {f"@angular/{name}": "22.3.0" for name in ("compiler-cli", "platform-browser")}
    angular |= {"@angular/build": "22.2.7", "@angular-devkit/architect": "0.2202.7", "@angular-devkit/core": "22.2.7"}
    plugins = {
        "@vitejs/plugin-vue": "6.1.1",
        "@sveltejs/vite-plugin-svelte": "7.4.0",
        "@analogjs/vite-plugin-angular": "2.7.5",
    }
    tools = {"storybook": "11.1.2", "vite": "8.4.6", "typescript": "6.0.3"}
    return npm_packages("framework-storybooks", RUNTIME | SYNAPSE_NEEDS | storybook | angular | plugins | tools)


def reference_packages():
    """The independent readers that storyd's are judged by."""
    tools = {
        "vue-component-meta": "3.3.11",
        "vue-docgen-api": "4.79.2",
        "svelte2tsx": "0.7.62",
        "@custom-elements-manifest/analyzer": "0.11.0",
        "@compodoc/compodoc": "2.0.0",
    }
    return npm_packages("references", tools | {"typescript": "5.9.3", "vue": "3.5.47", "svelte": "5.64.0"})
