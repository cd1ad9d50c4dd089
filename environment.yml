# conda env create -f environment.yml && conda activate cgplib
# The same packages and bounds as pyproject.toml; tests/test_environment.py keeps the two in step.
name: cgplib
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python>=3.11,<3.14
  - anywidget>=0.9.18
  - cloudpickle>=3
  - filelock>=3.15
  - ipywidgets>=8.1
  - jinja2>=3.1.2
  - jupyterlab>=4.2
  - latex2mathml>=3.77
  - markdown-it-py>=3
  - matplotlib>=3.9,<3.13
  - mdit-py-plugins>=0.4
  - numba>=0.60,<0.69
  - numpy>=2.0,<3
  - pandas>=2.2
  - papermill>=2.6
  - pillow>=10
  - platformdirs>=4
  - psutil>=6
  - pygments>=2.17
  - scikit-learn>=1.6
  - scipy>=1.14
  - seaborn>=0.13.2
  - sympy>=1.13
  - tabulate>=0.9
  - threadpoolctl>=3.1
  - tqdm>=4.66
  - typer>=0.18
  - xopen>=2.1
  # For the tests
  - distributed>=2025.1
  - hatchling>=1.26
  - hypothesis>=6.100
  - mypy>=1.11
  - nbval>=0.11
  - openpyxl>=3.1
  - pygraphviz>=2
  - pytest>=8
  - pytest-xdist>=3.6
  - ruff>=0.6
  - pip>=24
  - pip:
      - playwright>=1.45  # conda-forge's package of this name is not the Python one
      - import-linter>=2.18
      - pyslang>=12
      - python-calamine>=0.12
      - typst>=0.14  # conda-forge's package of this name is the command
      - -e .
