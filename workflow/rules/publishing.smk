# Copies a study's results from the store to their readable paths.
use rule data as publish with:
    input:
        needs("publish"),
    output:
        directory(wiring.out("publish")),
    log:
        wiring.log("publish"),
    localrule: True


rule result_file:
    """Any one file of the results, as a target."""
    input:
        result_needs,
    output:
        wiring.within("{path}"),
    log:
        wiring.within("logs/files/{path}.log"),
    wildcard_constraints:
        path=wiring.file_pattern(),
    localrule: True
    conda:
        "../envs/shell.yaml"
    params:
        publish=result_command,
    shell:
        "{params.publish:q} 2>&1 | tee {log:q}"
