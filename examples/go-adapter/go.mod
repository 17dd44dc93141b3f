module go-adapter

go 1.19
