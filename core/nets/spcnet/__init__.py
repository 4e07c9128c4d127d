"""SPCNet, the stepwise point cloud completion network of Hu et al. (2022)."""
