nobase_dist_pkgdata_DATA += conf-examples/README.md \
	conf-examples/borah/README.md conf-examples/borah/sitepolicy.json \
	conf-examples/borah/cases.json conf-examples/borah/slurm.conf conf-examples/borah/nodes.conf \
	conf-examples/borah/gres.conf conf-examples/borah/plugstack.conf \
	conf-examples/cosma/README.md conf-examples/cosma/sitepolicy.json \
	conf-examples/cosma/cases.json conf-examples/cosma/slurm.conf conf-examples/cosma/nodes.conf \
	conf-examples/cosma/gres.conf conf-examples/cosma/plugstack.conf \
	conf-examples/costar/README.md conf-examples/costar/sitepolicy.json \
	conf-examples/costar/cases.json conf-examples/costar/slurm.conf conf-examples/costar/nodes.conf \
	conf-examples/costar/gres.conf conf-examples/costar/plugstack.conf \
	conf-examples/durip/README.md conf-examples/durip/sitepolicy.json \
	conf-examples/durip/cases.json conf-examples/durip/slurm.conf conf-examples/durip/nodes.conf \
	conf-examples/durip/gres.conf conf-examples/durip/plugstack.conf \
	conf-examples/ifml/README.md conf-examples/ifml/sitepolicy.json \
	conf-examples/ifml/cases.json conf-examples/ifml/slurm.conf conf-examples/ifml/nodes.conf \
	conf-examples/ifml/gres.conf conf-examples/ifml/plugstack.conf \
	conf-examples/newton/README.md conf-examples/newton/sitepolicy.json \
	conf-examples/newton/cases.json conf-examples/newton/slurm.conf conf-examples/newton/nodes.conf \
	conf-examples/newton/gres.conf conf-examples/newton/plugstack.conf \
	conf-examples/stokes/README.md conf-examples/stokes/sitepolicy.json \
	conf-examples/stokes/cases.json conf-examples/stokes/slurm.conf conf-examples/stokes/nodes.conf \
	conf-examples/stokes/gres.conf conf-examples/stokes/plugstack.conf
nobase_dist_pkgdata_DATA += conf-examples/lumi/README.md conf-examples/lumi/sitepolicy.json \
	conf-examples/lumi/cases.json conf-examples/lumi/slurm.conf \
	conf-examples/lumi/nodes.conf conf-examples/lumi/plugstack.conf \
	conf-examples/lumi/gres.conf conf-examples/lumi/sitepolicy.d/accounts.csv \
	conf-examples/lumi/sitepolicy.d/budgets.csv
nobase_dist_pkgdata_DATA += conf-examples/tacc/README.md conf-examples/tacc/sitepolicy.json \
	conf-examples/tacc/cases.json conf-examples/tacc/slurm.conf \
	conf-examples/tacc/nodes.conf conf-examples/tacc/plugstack.conf
nobase_dist_pkgdata_DATA += conf-examples/nersc/README.md conf-examples/nersc/sitepolicy.json \
	conf-examples/nersc/cases.json conf-examples/nersc/slurm.conf \
	conf-examples/nersc/nodes.conf conf-examples/nersc/plugstack.conf \
	conf-examples/nersc/gres.conf conf-examples/nersc/sitepolicy.d/overrun.lua \
	conf-examples/nersc/take-back
nobase_dist_pkgdata_DATA += conf-examples/rwth/README.md conf-examples/rwth/sitepolicy.json \
	conf-examples/rwth/cases.json conf-examples/rwth/slurm.conf \
	conf-examples/rwth/nodes.conf conf-examples/rwth/plugstack.conf \
	conf-examples/rwth/gres.conf
nobase_dist_pkgdata_DATA += conf-examples/savio/README.md conf-examples/savio/sitepolicy.json \
	conf-examples/savio/cases.json conf-examples/savio/slurm.conf \
	conf-examples/savio/nodes.conf conf-examples/savio/plugstack.conf
