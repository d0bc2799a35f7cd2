"""What is measured. Each module runs in a fresh process, the peers' in environments without see_addin."""
