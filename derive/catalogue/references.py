"""The catalogue's bibliography."""

KINGMA_WELLING = "Kingma and Welling. Auto-Encoding Variational Bayes. arXiv:1312.6114."
REZENDE = (
    "Rezende, Mohamed and Wierstra. Stochastic Backpropagation and Approximate Inference "
    "in Deep Generative Models. arXiv:1401.4082."
)
HIGGINS = (
    "Higgins et al. β-VAE: Learning Basic Visual Concepts with a Constrained Variational "
    "Framework. ICLR 2017."
)
KINGMA_FREE_BITS = (
    "Kingma et al. Improving Variational Inference with Inverse Autoregressive Flow. "
    "arXiv:1606.04934."
)
JEFXIONG = (
    "Jefxiong. Tutorial on the ELBO and reparameterisation, which poses the linear model "
    "used here. jefxiong.cn, 2026."
)
BURDA = "Burda, Grosse and Salakhutdinov. Importance Weighted Autoencoders. arXiv:1509.00519."
RAINFORTH = (
    "Rainforth et al. Tighter Variational Bounds are Not Necessarily Better. arXiv:1802.04537."
)
RAFAILOV = (
    "Rafailov et al. Direct Preference Optimization: Your Language Model is Secretly a Reward "
    "Model. arXiv:2305.18290."
)
HO = "Ho, Jain and Abbeel. Denoising Diffusion Probabilistic Models. arXiv:2006.11239."
WILLIAMS = (
    "Williams. Simple Statistical Gradient-Following Algorithms for Connectionist Reinforcement "
    "Learning. Machine Learning 8, 1992."
)
