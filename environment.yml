name: fitjury
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python>=3.11
  - pip
  - h5py>=3.11
  - matplotlib-base>=3.9
  - numpy>=2.0
  - scipy>=1.14
  # conda-forge has no Snakemake, nestle or ChainConsumer. pip brings them with fitjury itself.
  - pip:
      - --editable .
