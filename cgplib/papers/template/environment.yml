# conda env create -f environment.yml && conda activate study
name: study
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python>=3.11,<3.14
  - pip
  - pip:
      - -r requirements.txt
