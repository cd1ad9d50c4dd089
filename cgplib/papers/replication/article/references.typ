#let works = (
  walker: [J. A. Walker and J. F. Miller. The automatic acquisition, evolution and reuse of modules in Cartesian genetic programming. _IEEE Transactions on Evolutionary Computation_, 2008. doi:10.1109/TEVC.2007.903549.],
  wilson: [G. Wilson and W. Banzhaf. A comparison of Cartesian genetic programming and linear genetic programming. _EuroGP_, 2008.],
  cgp: [J. F. Miller and P. Thomson. Cartesian genetic programming. _EuroGP_, LNCS 1802, pages 121–132, 2000.],
  koza: [J. Koza. _Genetic Programming II: Automatic Discovery of Reusable Programs_. MIT Press, 1994.],
  brameier: [M. Brameier and W. Banzhaf. _Linear Genetic Programming_. Springer, 2007.],
  heart: [A. Janosi, W. Steinbrunn, M. Pfisterer and R. Detrano. Heart Disease. UCI Machine Learning Repository, 1989. doi:10.24432/C52P4X. CC BY 4.0.],
  gehan: [E. A. Gehan. A generalized Wilcoxon test for comparing arbitrarily singly-censored samples. _Biometrika_ 52, pages 203–223, 1965.],
  shao: [J. Shao and C. F. J. Wu. A general theory for jackknife variance estimation. _Annals of Statistics_ 17, pages 1176–1197, 1989. doi:10.1214/aos/1176347263.],
  numba: [S. K. Lam, A. Pitrou and S. Seibert. Numba: a LLVM-based Python JIT compiler. _LLVM Compiler Infrastructure in HPC_, 2015. doi:10.1145/2833157.2833162.],
)
#let source(name) = [\[#(works.keys().position(key => key == name) + 1)\]]
#let references = text(size: 9pt, enum(numbering: "[1]", ..works.values()))
