# Copies a study's results from the store to their readable paths.
use rule data as publish with:
    input:
        needs("publish"),
    output:
        directory(wiring.out("publish")),
    log:
        wiring.log("publish"),
    localrule: True
    params:
        step=STEP,
        title=title("publish"),


rule result_file:
    """Any one file of the results, as a target."""
    input:
        result_needs,
    output:
        wiring.results + "/{path}",
    log:
        wiring.results + "/logs/files/{path}.log",
    wildcard_constraints:
        path=r"(?!store/|logs/)(report\.html|[^/]+/.+)",
    localrule: True
    params:
        source=result_source,
    shell:
        "cp {params.source:q} {output:q} 2>{log:q}"
