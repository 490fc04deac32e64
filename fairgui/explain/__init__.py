"""What a trained model relies on: SHAP, partial dependence and odds ratios."""
