# For sites that build Slurm's own RPMs. With slurm-devel installed, and both tarballs in SOURCES:
#   rpmbuild -bb slurm-sitepolicy.spec
# Slurm loads a plugin only if it was built for its very version, so each gets its own packages.
%{!?slurm_version: %global slurm_version %(rpm -q --qf '%%{VERSION}' slurm-devel)}

# Only clusters that share an allocation need it.
%bcond_without mariadb

# The shared library is private: no other package links it.
%global __provides_exclude sitepolicy.*[.]so
%global __requires_exclude ^libsitepolicy-controller

Name:           slurm-sitepolicy
Version:        1.1.0
Release:        1.slurm%{slurm_version}%{?dist}
Summary:        Site policy for Slurm: login and compute nodes
License:        GPL-2.0-or-later
Source0:        %{name}-%{version}.tar.gz
Source1:        slurm-%{slurm_version}.tar.bz2

BuildRequires:  gcc libcsv-devel make pkgconfig tzdata
BuildRequires:  pkgconfig(cmocka) pkgconfig(glib-2.0) pkgconfig(jansson) pkgconfig(sqlite3)
BuildRequires:  pkgconfig(lua) >= 5.4
%if %{with mariadb}
BuildRequires:  pkgconfig(libmariadb)
%endif
BuildRequires:  slurm-devel = %{slurm_version}
Requires:       slurm = %{slurm_version}
Requires:       tzdata

%description
One policy file says what a job must state, where it goes, how much one person
may hold, how many hours a group gets, and who goes first. Plugins enforce it
inside an unmodified Slurm.

This package has the sitepolicy and myusage commands, the submit options for
sbatch, salloc and srun, and the priority plugin, which sshare loads.
Installing it turns nothing on.

%package controller
Summary:        Site policy for Slurm: controller
Requires:       %{name} = %{version}-%{release}
Requires:       slurm-slurmctld = %{slurm_version}
Suggests:       mariadb-connector-c

%description controller
The plugins with which slurmctld judges submissions and enforces caps and
allocations, and the service through which several clusters share an
allocation, which needs mariadb-connector-c. Installing them turns nothing on.

%prep
%setup -q -a 1

%build
%configure --docdir=%{_docdir}/%{name} --with-slurm-source=slurm-%{slurm_version} \
    --with-slurm-plugindir=%{_libdir}/slurm
%make_build

%install
%make_install
find %{buildroot} -name '*.la' -delete

%check
%make_build check

%files
%license COPYING
%{_bindir}/*
%{_libdir}/%{name}/
%{_libdir}/slurm/priority_sitepolicy.so
%{_libdir}/slurm/spank_sitepolicy.so
%{_datadir}/%{name}/
%{_datadir}/bash-completion/completions/*
%{_mandir}/man?/*
%doc %{_docdir}/%{name}/

%files controller
%{_libdir}/slurm/burst_buffer_sitepolicy.so
%{_libdir}/slurm/job_submit_sitepolicy.so
%{_prefix}/lib/systemd/system/sitepolicy-sync.service
