use rule data as bands with:
    input:
        needs("bands"),
    output:
        directory(wiring.out("bands")),
    log:
        wiring.log("bands"),
    threads: likelihood_threads("bands")


use rule data as figures with:
    input:
        needs("figures"),
    output:
        report(
            directory(wiring.out("figures")),
            patterns=["figures/{name}.png"],
            caption="../report/figure.rst",
            category=study_of_figures,
            labels={"figure": "{name}"},
        ),
    log:
        wiring.log("figures"),
    priority: 1
    threads: 4


use rule data as tables with:
    input:
        needs("tables"),
    output:
        directory(wiring.out("tables")),
    log:
        wiring.log("tables"),


use rule data as export with:
    input:
        needs("export"),
    output:
        directory(wiring.out("export")),
    log:
        wiring.log("export"),


use rule data as rank with:
    input:
        needs("rank"),
    output:
        directory(wiring.out("rank")),
    log:
        wiring.log("rank"),


use rule data as report with:
    input:
        needs("report"),
    output:
        directory(wiring.out("report")),
    log:
        wiring.log("report"),
