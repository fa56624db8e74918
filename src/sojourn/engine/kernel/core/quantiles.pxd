cpdef double normal_between(double chance, double low, double high) except? -1
cpdef double gamma_quantile(double chance, double shape) except? -1
cpdef double beta_quantile(double chance, double a, double b) except? -1
cpdef double binomial_quantile(double chance, double n, double p) except? -1
cpdef double poisson_quantile(double chance, double mean) except? -1
cdef double guessed_count(double chance, double mean, double variance) except? -1
