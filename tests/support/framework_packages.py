"""The npm packages behind the tests of Vue, Svelte, web components and Angular."""

from support.packages import npm_packages

_ANGULAR = {f"@angular/{name}": "22.3.0" for name in ("core", "common", "forms", "compiler")}
RUNTIME = _ANGULAR | {"vue": "3.5.47", "svelte": "5.64.0", "lit": "3.3.3", "rxjs": "7.8.2"}


def runtime_packages():
    """The frameworks themselves, whose types the compiler reads."""
    return npm_packages("frameworks", RUNTIME)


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
