"""What EasyBuild knows, harvested from the installed packages."""
